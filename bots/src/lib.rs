//! Players for Snapback that see a client's view and return input.
