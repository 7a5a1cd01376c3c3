"""Text formatting shared by the window, the figures and the command line."""

import re

_UNPRINTABLE_PATTERN = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def sanitize_text(value: object) -> str:
    """Return `str(value)` with control characters and undecodable file name bytes replaced by U+FFFD."""
    return _UNPRINTABLE_PATTERN.sub("\ufffd", str(value))


def format_count(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_file_size(size_bytes: float) -> str:
    if size_bytes < 1e6:
        return f"{max(size_bytes / 1e3, 1):.0f} KB"
    return f"{size_bytes / 1e6:.1f} MB" if size_bytes < 1e9 else f"{size_bytes / 1e9:.1f} GB"


def format_signed(value: float, precision: int = 2) -> str:
    return f"{value:z.{precision}f}".replace("-", "−")


def format_pvalue(pvalue: float) -> str:
    if pvalue < 0.001:
        return "< 0.001"
    return "> 0.999" if pvalue > 0.999 else f"= {pvalue:.3f}"
