"""Real sentence embeddings for the benchmarks: python -m bench.embeddings

It needs onnxruntime, tokenizers 1.0 and huggingface_hub, downloads all-MiniLM-L6-v2, and embeds the
start of some lines of GCIDE.
"""

import gzip

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation

from bench.datasets import DATA, MINILM

MODEL, LINES, TOKENS = "Xenova/all-MiniLM-L6-v2", 64_800, 24

if __name__ == "__main__":
    text = gzip.decompress((DATA / "words" / "gcide.txt.gz").read_bytes()).decode()
    lines = list(dict.fromkeys(text.splitlines()))
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=TOKENS)
    chosen = np.sort(np.random.default_rng(0).choice(len(lines), LINES, replace=False))
    tokens = [each.ids for each in tokenizer.compile().encode_batch([lines[i] for i in chosen])]

    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    vectors, lengths = np.empty((LINES, 384), np.float32), np.array(list(map(len, tokens)))
    for length in np.unique(lengths):
        alike = np.flatnonzero(lengths == length)
        for batch in np.array_split(alike, len(alike) // 32 + 1):
            ids = np.array([tokens[i] for i in batch])
            inputs = {"input_ids": ids, "attention_mask": 0 * ids + 1, "token_type_ids": 0 * ids}
            vectors[batch] = model.run(None, inputs)[0].mean(axis=1)
    MINILM.parent.mkdir(exist_ok=True)
    np.save(MINILM, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
