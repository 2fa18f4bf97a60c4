// naga includes this header and uses nothing of it. A shader can still collide with its namespace.
#pragma once

namespace simd {}
