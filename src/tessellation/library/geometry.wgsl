// The start of the record of a geometry stage's invocation: the places of its primitives.

fn store_places(item: u32, count: u32, ends: array<bool, MOST_EMITTED>) {
    let record = record_address(item);
    var start = 0u;
    var primitives = 0u;
    for (var vertex = 0u; vertex < MOST_EMITTED; vertex++) {
        let place = completed_by(vertex, start);
        if vertex < count && place != NO_PRIMITIVE {
            scratch[record + primitives] = 2 * emitted_address(item, place / 2) + place % 2;
            primitives++;
        }
        if ends[vertex] { start = vertex + 1; }
    }
    scratch[start_address(item)] = primitives;
}
