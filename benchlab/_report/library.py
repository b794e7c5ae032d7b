"""The script that draws the page's charts: Vega, Vega-Lite and Vega-Embed."""

import gzip
import re
import zlib
from contextlib import suppress
from importlib.metadata import version as installed_version

import altair as alt
import vl_convert
from platformdirs import user_cache_path

from benchlab._errors import BenchlabError
from benchlab._tables.atomic import replacing


def library() -> str:
    """In the version that this Altair writes for. Bundling takes 2 s, so it is cached on disk."""
    version = ".".join(alt.VEGALITE_VERSION.split(".")[:2])
    folder = user_cache_path("benchlab", appauthor=False)
    cached = folder / f"vega-lite-{version}-{installed_version('vl-convert-python')}.js.gz"
    with suppress(OSError, EOFError, zlib.error):  # gzip's checksum shows any damage
        if bundle := gzip.decompress(cached.read_bytes()).decode():
            return bundle
    bundle = _bundled(version)
    with suppress(OSError, BenchlabError):
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as file:
            file.write(gzip.compress(bundle.encode(), 1))
    return bundle


def _bundled(version: str) -> str:
    # Without a snippet, vl-convert starts V8, which reserves 64 GB and dies under `ulimit -v`.
    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", version)
    return re.sub(r"</(script)", r"<\\/\1", bundle, flags=re.IGNORECASE)
