//! Writes inlinewhy's findings for people and for programs.
