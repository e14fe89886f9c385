"""Embeds sentences with all-MiniLM-L6-v2, and pools their tokens with sentence-transformers and with nnpool.

It fails unless the two agree, and prints both times.
"""

import timeit
from collections.abc import Callable

import nnpool
import torch
from sentence_transformers import SentenceTransformer

SENTENCES = [
    "The cat sleeps.",
    "A kitten is having a nap on the windowsill.",
    "Interest rates rose again in the spring, and the price of houses fell for the third quarter in a row.",
    "Pooling turns the vectors of a sentence's tokens into one vector, and must leave the padding out.",
]


def microseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=100, repeat=20)) / 100 * 1e6


def compare(model: SentenceTransformer, sentences: list[str]) -> torch.Tensor:
    transformer, pooling = model[0], model[1]
    features = transformer(model.tokenize(sentences))
    tokens, mask = features["token_embeddings"], features["attention_mask"]

    def with_library() -> torch.Tensor:
        return pooling(features)["sentence_embedding"]

    def with_nnpool() -> torch.Tensor:
        return nnpool.pool(tokens, "average", layout="channels_last", mode="global", mask=mask)

    means = with_nnpool()[:, 0]
    torch.testing.assert_close(means, with_library())
    print(
        f"{list(tokens.shape)} tokens, {1 - mask.float().mean():.0%} padding: "
        f"sentence-transformers {microseconds(with_library):.0f} us, nnpool {microseconds(with_nnpool):.0f} us, "
        f"greatest difference {(means - with_library()).abs().max():.1e}"
    )
    return means


def main() -> None:
    # nnpool.pool uses one thread.
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu").eval()
    means = compare(model, SENTENCES)
    compare(model, [" ".join([sentence] * repeats) for sentence in SENTENCES for repeats in range(1, 9)])
    print(f"Cosine similarity to {SENTENCES[0]!r}:")
    for sentence, similarity in zip(SENTENCES[1:], torch.cosine_similarity(means[:1], means[1:]), strict=True):
        print(f"{similarity:6.2f}  {sentence}")


if __name__ == "__main__":
    main()
