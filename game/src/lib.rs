//! Snapback's window: input, drawing, sound and screens.
