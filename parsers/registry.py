"""The formats that benchlab brings. Documents are asked in this order whether a text is theirs."""

from . import (
    blas,
    clpeak_csv,
    clpeak_json,
    clpeak_text,
    clpeak_xml,
    opencl_benchmark,
    phoronix_console,
    phoronix_csv,
    phoronix_json,
    phoronix_raw_csv,
    phoronix_text,
    phoronix_xml,
)

BUILT_IN = (
    clpeak_text.FORMAT,
    clpeak_xml.FORMAT,
    clpeak_json.FORMAT,
    clpeak_csv.FORMAT,
    blas.FORMAT,
    opencl_benchmark.FORMAT,
    phoronix_text.FORMAT,
    phoronix_console.FORMAT,
    phoronix_xml.FORMAT,
    phoronix_json.FORMAT,
    phoronix_raw_csv.FORMAT,
    phoronix_csv.FORMAT,
)
