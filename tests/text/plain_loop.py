"""Sentence scores as the manuals of transformers compute them."""


def plain_loop(model, text):
    """One pass of the whole network for a causal model, and one a token for a masked one."""
    import torch

    tokenizer, network = model._tokenizer, model._network
    with torch.inference_mode():
        if not model._is_masked:
            ids = torch.tensor([tokenizer.bos_token_id, *tokenizer(text)["input_ids"]])
            logs = network(ids[None]).logits[0].log_softmax(1)
            return logs[range(len(ids) - 1), ids[1:]].tolist()
        ids, logs = tokenizer(text)["input_ids"], []
        for place in range(1, len(ids) - 1):
            masked = torch.tensor([[*ids[:place], tokenizer.mask_token_id, *ids[place + 1 :]]])
            logs.append(network(masked).logits[0, place].log_softmax(0)[ids[place]].item())
        return logs
