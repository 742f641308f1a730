"""A Parquet file's records."""

import io
from collections.abc import Iterator
from pathlib import Path

from spine.errors import BadInput
from spine.readers import limits


def parquet_records(path: Path, data: bytes) -> Iterator[tuple[int, object]]:
    """Each record with its number."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise BadInput(
            f"{path}: Parquet needs an extra: pip install 'spine-eval[parquet]'"
        ) from None
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        about = file.metadata
        if about.num_rows > limits.MAX_ROWS:
            raise BadInput(f"{path}: {limits.TOO_MANY_ROWS}")
        groups = [about.row_group(n) for n in range(about.num_row_groups)]
        values = sum(g.column(n).num_values for g in groups for n in range(g.num_columns))
        if values + sum(group.total_byte_size for group in groups) > limits.MAX_UNPACKED:
            raise BadInput(f"{path}: {limits.TOO_BIG_UNPACKED}")
        number = size = 0
        for batch in file.iter_batches(batch_size=64):
            if (size := size + batch.nbytes) > limits.MAX_UNPACKED:  # rows can share one long text
                raise BadInput(f"{path}: {limits.TOO_BIG_UNPACKED}")
            for record in batch.to_pylist():
                number += 1
                yield number, {name: _plain(value) for name, value in record.items()}
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise BadInput(f"{path}: not a Parquet file, or a damaged one") from None


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return {"bytes": len(value)}  # so that it is refused where text is needed
    return None if value != value else value  # NaN is pandas' empty cell
