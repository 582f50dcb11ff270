//! Confines a process and says what it did.
