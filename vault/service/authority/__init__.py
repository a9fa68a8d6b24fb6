"""What agents may do: approvals, and the use of credentials."""
