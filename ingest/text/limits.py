"""Limits on input, well above real use, so that a bad file is refused before it fills memory or disk."""

from taxbench.common.errors import InputError

MIB = 1 << 20
MAX_LINE_BYTES = 16 * MIB
MAX_NAME_LENGTH = 5_000
MAX_COLUMNS = 20_000
MAX_FILE_BYTES = 32 * 1024 * MIB
MAX_SHEET_BYTES = 1024 * MIB
# Real files unpack to at most about a hundred times their size. Below the floor any ratio is harmless.
MAX_RATIO = 500
RATIO_FLOOR = 64 * MIB


def refuse_oversize(file: object, unpacked: int, packed: float, limit: int = MAX_FILE_BYTES) -> None:
    if unpacked > max(RATIO_FLOOR, MAX_RATIO * packed):
        cause = f"the file unpacks to more than {MAX_RATIO} times its size, which is the limit."
        raise InputError(file, None, cause, "If it is sound, unpack it yourself and give the text.")
    if unpacked > limit:
        cause = f"the file holds more than {limit // 1024 // MIB} GiB, which is the limit."
        raise InputError(file, None, cause, "Split it, or keep only what is needed.")
