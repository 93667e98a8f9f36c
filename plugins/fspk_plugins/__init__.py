"""The built-in methods. They reach the host through the same hooks as any other plugin's."""

from forensic_spk.api import Descriptor, Kind, hookimpl


def _own(name: str, target: str, summary: str, kind: Kind = "frames") -> Descriptor:
    return Descriptor(name, summary, f"fspk_plugins.{target}", kind=kind)


@hookimpl
def fspk_extractors() -> list[Descriptor]:
    return [
        _own("mfcc", "extractors.mfcc:Mfcc", "Mel-frequency cepstral coefficients"),
        _own("lpcc", "extractors.lpcc:Lpcc", "Linear-prediction cepstral coefficients"),
        _own("plp", "extractors.plp:Plp", "Perceptual linear prediction"),
        _own("evector", "extractors.evector:EVector", "DCT cepstrum in learned column groups"),
        _own("hdcc", "extractors.hdcc:Hdcc", "DCT cepstrum in 15 fixed bins"),
        _own("onnx", "extractors.onnx:Onnx", "A neural speaker embedding", "embeddings"),
    ]


@hookimpl
def fspk_modelers() -> list[Descriptor]:
    return [
        _own("ivector", "modelers.ivector:IVector", "I-vectors with LDA and PLDA"),
        _own("supervector", "modelers.supervector:Supervector", "GMM supervectors, PCA, PLDA"),
        _own("gmm-ubm", "modelers.gmm_ubm:GmmUbm", "A background mixture adapted to each speaker"),
        _own("gmm", "modelers.gmm:Gmm", "A Gaussian mixture for each speaker"),
        _own("hmm", "modelers.hmm:Hmm", "A hidden Markov model for each speaker"),
        _own("vq", "modelers.vq:Vq", "A codebook for each speaker"),
        _own("svm", "modelers.svm:Svm", "A support vector machine on GMM supervectors"),
        _own("jfa", "modelers.jfa:Jfa", "Joint factor analysis"),
        _own("dtw", "modelers.dtw:Dtw", "Dynamic time warping, for a repeated phrase"),
        _own("cosine", "modelers.cosine:Cosine", "The angle between embeddings", "embeddings"),
        _own("plda", "modelers.plda:Plda", "Probabilistic LDA of embeddings", "embeddings"),
    ]
