"""All that differs between Linux, macOS and Windows. No other module asks which one this is.

It lies in the client's package because the client needs it too, so it uses only the standard
library. It is not part of the public interface. A hook loads `deadline`, `folders` and
`transport` on every prompt, so those import little, and this file imports nothing.
"""
