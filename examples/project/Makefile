# Knows nothing of parcc. Try: make CC="parcc --wrap gcc" CXX="parcc --wrap g++"
CPPFLAGS += -Iinclude -MMD -MP
CFLAGS += -O2 -Wall -Wextra -Werror
CXXFLAGS += -O2 -Wall -Wextra -Werror
objects = src/main.o src/graph.o src/trace.o

triangles: $(objects)
	$(CXX) -o $@ $(objects) $(LDLIBS)

-include $(objects:.o=.d)
