// Runs one compiled shader, named by the first argument, on the job that comes on standard input.
//
// The job and the answer are lines of words, with bytes in hexadecimal behind an `x`:
//
//     buffer SLOT BYTES                                     lane
//     texture ID WIDTH HEIGHT DEPTH LAYERS LEVELS SAMPLES   output ATTRIBUTE BYTES
//     lane                                                  discarded
//     input ATTRIBUTE BYTES                                 texel HOW ID X Y Z LAYER LEVEL SAMPLE
//     run       (the lanes so far, as one quad or group)    buffer SLOT BYTES
//     address SLOT OFFSET TARGET_BUFFER                     fault KIND
//     threadgroup INDEX LENGTH
#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <deque>
#include <iostream>
#include <map>
#include <set>
#include <string>

#include "include/topics/host.h"

namespace {

using Bytes = std::string;

[[noreturn]] void refuse(const std::string& why) {
    std::cerr << why << '\n';
    _exit(1);
}

[[noreturn]] void fault(const char* kind) {
    std::cout << "fault " << kind << std::endl;
    _exit(0);
}

Bytes from_hex(const std::string& text) {
    Bytes bytes;
    for (size_t at = 1; at < text.size(); at += 2)
        bytes += char(std::stoi(text.substr(at, 2), 0, 16));
    return bytes;
}

std::string to_hex(const Bytes& bytes) {
    std::string text = "x";
    const char* digits = "0123456789abcdef";
    for (unsigned char byte : bytes) text += {digits[byte >> 4], digits[byte & 15]};
    return text;
}

// Memory that ends at a guard page. Any 32-bit index of an element of up to 64 bytes lands in the
// unreadable stretch on either side, or in the filler before the start, where a write is noticed.
struct Guarded {
    static constexpr size_t reach = size_t(64) << 32;
    static constexpr char filler = char(0xcd);
    char *pages, *start;
    size_t size;

    explicit Guarded(const Bytes& bytes) : size(bytes.size()) {
        size_t padded = (size + 3) / 4 * 4, page = getpagesize();
        size_t mapped = (padded + page - 1) / page * page;
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        void* all = mmap(nullptr, mapped + 2 * reach, PROT_NONE, flags, -1, 0);
        if (all == MAP_FAILED) refuse("cannot reserve address space for a buffer");
        pages = static_cast<char*>(all) + reach;
        mprotect(pages, mapped, PROT_READ | PROT_WRITE);
        memset(pages, filler, mapped);
        start = pages + mapped - padded;
        memcpy(start, bytes.data(), size);
    }

    Bytes contents() const {
        if (Bytes(pages, start).find_first_not_of(filler) != Bytes::npos) fault("memory");
        return Bytes(start, size);
    }
};

// One invocation. Lanes are coroutines that take turns, so a run is the same every time.
struct Lane {
    std::map<std::string, Bytes> inputs;
    std::string report = "lane\n";
    bool finished = false, discarded = false;
    std::set<unsigned long> written_since_fence;
    float offered = NAN;
    ucontext_t context;
};

std::map<unsigned, Guarded> buffers, group_memory;
std::map<unsigned long, __host::TextureSize> textures;
std::map<unsigned, size_t> group_memory_lengths;
std::deque<Lane> lanes;
size_t current;
ucontext_t scheduler;
void (*shader)();

[[noreturn]] void finish_lane() {
    lanes[current].finished = true;
    setcontext(&scheduler);
    refuse("cannot leave a lane");
}

void run_group() {
    constexpr size_t stack_size = 8 << 20;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void* stacks = mmap(nullptr, stack_size * lanes.size(), PROT_READ | PROT_WRITE, flags, -1, 0);
    char* stack = static_cast<char*>(stacks);
    for (Lane& lane : lanes) {
        getcontext(&lane.context);
        lane.context.uc_stack.ss_sp = stack;
        lane.context.uc_stack.ss_size = stack_size;
        stack += stack_size;
        makecontext(&lane.context, [] { shader(), finish_lane(); }, 0);
    }
    for (bool running = true; running;) {
        running = false;
        for (current = 0; current < lanes.size(); current++) {
            if (lanes[current].finished) continue;
            running = true;
            swapcontext(&scheduler, &lanes[current].context);
        }
    }
    for (Lane& lane : lanes) std::cout << lane.report;
    for (auto& memory : group_memory) memory.second.contents();
    munmap(stacks, stack_size * lanes.size());
    group_memory.clear();
    lanes.clear();
}

}

void __host::read_input(const char* attribute, void* value, size_t size) {
    auto input = lanes[current].inputs.find(attribute);
    if (input == lanes[current].inputs.end()) refuse(std::string("no value for ") + attribute);
    input->second.copy(static_cast<char*>(value), size);
}

bool __host::has_input(const char* attribute) { return lanes[current].inputs.count(attribute); }

void __host::write_output(const char* attribute, const void* value, size_t size) {
    if (lanes[current].discarded) return;
    Bytes bytes(static_cast<const char*>(value), size);
    lanes[current].report += std::string("output ") + attribute + ' ' + to_hex(bytes) + '\n';
}

char* __host::buffer(unsigned slot) {
    if (!buffers.count(slot)) refuse("nothing is bound to buffer " + std::to_string(slot));
    return buffers.at(slot).start;
}

char* __host::threadgroup_memory(unsigned index, size_t size) {
    if (group_memory_lengths[index] < size) refuse("a threadgroup length is too small");
    return threadgroup_variable(index, size);
}

char* __host::threadgroup_variable(unsigned index, size_t size) {
    return group_memory.try_emplace(index, Bytes(size, Guarded::filler)).first->second.start;
}

__host::TextureSize __host::texture_size(unsigned long texture) {
    if (!textures.count(texture)) fault("texel");
    return textures.at(texture);
}

void __host::touch_texel(const char* access, unsigned long texture, Texel at) {
    TextureSize size = texture_size(texture);
    auto within = [&](unsigned index, unsigned full) {
        return index < std::max(full >> at.level, 1u);
    };
    bool inside = at.level < size.levels && at.layer < size.layers && at.sample < size.samples &&
                  within(at.x, size.width) && within(at.y, size.height) && within(at.z, size.depth);
    if (!inside) fault("texel");
    if (!strcmp(access, "query")) return;
    std::set<unsigned long>& written = lanes[current].written_since_fence;
    if (!strcmp(access, "write")) written.insert(texture);
    if (!strcmp(access, "read") && written.count(texture)) fault("fence");
    std::string& report = lanes[current].report;
    report += std::string("texel ") + access + ' ' + std::to_string(texture);
    for (unsigned part : {at.x, at.y, at.z, at.layer, at.level, at.sample})
        report += ' ' + std::to_string(part);
    report += '\n';
}

void __host::fence(unsigned long texture) { lanes[current].written_since_fence.erase(texture); }

void __host::wait_for_group() { swapcontext(&lanes[current].context, &scheduler); }

float __host::derivative(float value, unsigned axis) {
    if (lanes.size() != 4) return NAN;
    lanes[current].offered = value;
    wait_for_group();
    float difference = lanes[current | axis].offered - lanes[current & ~axis].offered;
    wait_for_group();
    lanes[current].offered = NAN;
    return difference;
}

void __host::discard() {
    lanes[current].report += "discarded\n";
    lanes[current].discarded = true;
}

int main(int, char** arguments) {
    for (int number : {SIGSEGV, SIGBUS}) signal(number, [](int) { fault("memory"); });
    for (int number : {SIGILL, SIGTRAP}) signal(number, [](int) { fault("trap"); });

    void* library = dlopen(arguments[1], RTLD_NOW);
    if (!library) refuse(dlerror());
    shader = reinterpret_cast<void (*)()>(dlsym(library, "__invoke"));

    for (std::string word, name, hex; std::cin >> word;) {
        unsigned slot, offset, target;
        if (word == "buffer" && std::cin >> slot >> hex) {
            buffers.try_emplace(slot, from_hex(hex));
        } else if (word == "address" && std::cin >> slot >> offset >> target) {
            memcpy(buffers.at(slot).start + offset, &buffers.at(target).start, sizeof(char*));
        } else if (word == "threadgroup" && std::cin >> slot) {
            std::cin >> group_memory_lengths[slot];
        } else if (word == "texture" && std::cin >> slot) {
            __host::TextureSize& size = textures[slot];
            std::cin >> size.width >> size.height >> size.depth;
            std::cin >> size.layers >> size.levels >> size.samples;
        } else if (word == "lane") {
            lanes.emplace_back();
        } else if (word == "input" && std::cin >> name >> hex) {
            lanes.back().inputs[name] = from_hex(hex);
        } else if (word == "run") {
            run_group();
        } else {
            refuse("cannot read the job at: " + word);
        }
    }
    for (auto& [slot, buffer] : buffers) {
        std::string hex = to_hex(buffer.contents());
        std::cout << "buffer " << slot << ' ' << hex << '\n';
    }
}
