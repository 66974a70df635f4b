"""The writes to a mailbox."""
