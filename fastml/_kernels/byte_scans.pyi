def count_lines(text: bytes) -> int:
    """`text.count(b"\\n")`, ten times as fast."""

def has_leading_zeros(text: bytes, separator: int) -> bool:
    """Whether a cell may be a code such as 007."""
