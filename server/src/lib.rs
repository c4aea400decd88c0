//! Snapback's authoritative session server.
