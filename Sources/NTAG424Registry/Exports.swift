// The name under which the SQLite store was first released.
@_exported public import NTAG424SQLite
