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
void write_output(const char* attribute, const void* value, unsigned long size);

char* buffer(unsigned slot);
char* threadgroup_memory(unsigned index, unsigned long size);

TextureSize texture_size(unsigned long texture);
// Reports the access, or a fault if the texel lies outside the texture.
void touch_texel(const char* access, unsigned long texture, Texel texel);

// Lets every other lane of the group run up to its own next call.
void wait_for_group();
// Across a quad, along x (axis 1) or y (axis 2). NaN if a neighbour does not take part.
float derivative(float value, unsigned axis);
[[noreturn]] void discard();

template <class T> T input(const char* attribute) {
    T value{};
    read_input(attribute, &value, sizeof value);
    return value;
}

template <class T> void output(const char* attribute, const T& value) {
    write_output(attribute, &value, sizeof value);
}

}
