program: main.o library/libweight.a
	$(CC) $(CFLAGS) main.o -Llibrary -lweight -o $@
main.o: main.c weight.h
library/libweight.a: weight.c label.c weight.h
	mkdir -p library
	cd library && $(CC) $(CFLAGS) -c ../weight.c ../label.c && $(AR) rcs libweight.a weight.o label.o
