// What a compiled shader asks of runner.cpp.
#pragma once

namespace __host {

struct Texel {
    unsigned x, y, z, layer, level, sample;
};

struct TextureSize {
    unsigned width, height, depth, layers, levels, samples;
};

// The current lane's inputs and outputs, named by their attribute.
void read_input(const char* attribute, void* value, unsigned long size);
bool has_input(const char* attribute);
void write_output(const char* attribute, const void* value, unsigned long size);

char* buffer(unsigned slot);
// For a parameter, whose length the host sets, and for a variable that the kernel declares.
char* threadgroup_memory(unsigned index, unsigned long size);
char* threadgroup_variable(unsigned index, unsigned long size);

TextureSize texture_size(unsigned long texture);
// Reports the access, or a fault if the texel lies outside the texture.
void touch_texel(const char* access, unsigned long texture, Texel texel);
void fence(unsigned long texture);

// Lets every other lane of the group run up to its own next call.
void wait_for_group();
// Across a quad, along x (axis 1) or y (axis 2). NaN if a neighbour does not take part.
float derivative(float value, unsigned axis);
void discard();

// A texture or a sampler is the number of its slot, and an array of them counts up.
template <class T> T from_slots(unsigned long first) {
    unsigned long slots[sizeof(T) / sizeof first];
    for (unsigned long& slot : slots) slot = first++;
    return *reinterpret_cast<T*>(slots);
}

template <class T> T input(const char* attribute) {
    T value{};
    read_input(attribute, &value, sizeof value);
    return value;
}

template <class T> void output(const char* attribute, const T& value) {
    write_output(attribute, &value, sizeof value);
}

}
