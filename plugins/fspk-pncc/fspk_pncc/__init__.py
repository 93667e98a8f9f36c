"""Announces the PNCC extractor. It stays light: fspk imports it whenever it looks for plugins."""

from forensic_spk.api import Descriptor, hookimpl


@hookimpl
def fspk_extractors() -> list[Descriptor]:
    summary = "Power-normalised cepstral coefficients"
    return [Descriptor("pncc", summary, "fspk_pncc.extractor:Pncc", revision=1)]
