"""Mail about new and escalated alerts."""
