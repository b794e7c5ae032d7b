import itertools

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a log, under a name of its own unless one is given."""
    numbers = itertools.count()

    def write(text, name=None):
        path = tmp_path / (name or f"{next(numbers)}.log")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def phoronix(write):
    """Writes a result file from each test's samples, or from those of each of its systems."""

    def entry(system, samples):
        mean = f"{sum(samples) / len(samples):.4f}" if samples else ""
        raw = ":".join(f"{sample:.4f}" for sample in samples)
        return (
            f"<Entry><Identifier>{system}</Identifier><Value>{mean}</Value>"
            f"<RawString>{raw}</RawString></Entry>"
        )

    def phoronix(tests, scale="Seconds", proportion="LIB"):
        results = "".join(
            f"<Result><Identifier>pts/{name}-1.0.0</Identifier><Title>{name}</Title>"
            f"<Scale>{scale}</Scale><Proportion>{proportion}</Proportion>"
            "<DisplayFormat>BAR_GRAPH</DisplayFormat><Data>"
            + "".join(
                entry(*pair) for pair in (data if isinstance(data, dict) else {"a": data}).items()
            )
            + "</Data></Result>\n"
            for name, data in tests.items()
        )
        return write(f'<?xml version="1.0"?>\n<PhoronixTestSuite>\n{results}</PhoronixTestSuite>\n')

    return phoronix


@pytest.fixture
def blas(write):
    """Writes hipblas-bench's output from the microseconds at each size."""

    def blas(times, function="gemv", name=None):
        head = "function,a_type,M,N,hipblas-Gflops,hipblas-GB/s,hipblas-us,\n"
        lines = (f"{head}{function},f32_r,{n},{n},{n / (us or 1):.5f},7,{us},\n" for n, us in times)
        return write("".join(lines), name)

    return blas
