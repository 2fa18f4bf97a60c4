//! Operations that naga's IR lacks, as calls to placeholder functions.
