"""The SQLCipher database: schema, ledger, row security and erasure."""
