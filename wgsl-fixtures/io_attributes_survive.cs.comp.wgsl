fn cs_inner() {
    return;
}

@compute @workgroup_size(4, 2, 1)
fn cs() {
    cs_inner();
    return;
}
