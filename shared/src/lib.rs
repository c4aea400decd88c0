//! Snapback's simulation, protocol, link emulator and client.
