#version 460
#extension GL_EXT_ray_query : require
layout(local_size_x = 4) in;
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Results { vec4 results[]; };

// Lane 0 confirms every triangle, 1 none, 2 leaves the loop after the first, and 3 terminates.
void trace(accelerationStructureEXT within, uint lane) {
    rayQueryEXT query;
    vec3 origin = vec3(0.1 * lane, 0.2, -1);
    rayQueryInitializeEXT(query, within, gl_RayFlagsNoOpaqueEXT, 255, origin, 0.25, vec3(0, 0, 2), 9);
    float candidates = 0;
    while (rayQueryProceedEXT(query)) {
        candidates += 1 + 10 * rayQueryGetIntersectionTypeEXT(query, false);
        if (lane != 1) rayQueryConfirmIntersectionEXT(query);
        if (lane == 2) break;
        if (lane == 3) rayQueryTerminateEXT(query);
    }
    uint kind = rayQueryGetIntersectionTypeEXT(query, true);
    results[lane * 4] = vec4(kind, candidates, rayQueryGetRayTMinEXT(query), rayQueryGetRayFlagsEXT(query));
    if (kind == gl_RayQueryCommittedIntersectionNoneEXT) return;
    results[lane * 4 + 1] = vec4(
        rayQueryGetIntersectionTEXT(query, true),
        rayQueryGetIntersectionBarycentricsEXT(query, true),
        rayQueryGetIntersectionFrontFaceEXT(query, true));
    results[lane * 4 + 2] = vec4(
        rayQueryGetIntersectionObjectRayOriginEXT(query, true) + rayQueryGetWorldRayDirectionEXT(query),
        rayQueryGetIntersectionInstanceCustomIndexEXT(query, true));
    results[lane * 4 + 3] = vec4(
        rayQueryGetIntersectionObjectToWorldEXT(query, true)[3] + rayQueryGetIntersectionObjectRayDirectionEXT(query, true),
        rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
}

void main() {
    trace(scene, gl_LocalInvocationIndex);
}
