# Knows nothing of parcc. docs/tutorial.md builds it with: make CC=parcc-cc
CFLAGS += -O2 -Wall

beads: main.o shake.o landscape.o
	$(CC) -o $@ $^ -lm
