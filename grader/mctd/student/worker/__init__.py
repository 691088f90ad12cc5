"""The process that runs student code. It returns values, and never sees an expected one."""
