//! Snapback's plans, records, export, statistics and report.
