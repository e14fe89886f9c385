"""PyTorch tensors in and out. PyTorch is a large download, so this file runs only when it is named."""

import nnpool
import pytest
import torch
from torch.nn import functional


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_max_and_unpool_match_pytorch(dtype, memory_format):
    x = torch.randn(2, 5, 8, 8, generator=torch.Generator().manual_seed(1)).to(dtype, memory_format=memory_format)
    values, indices = nnpool.pool(x, "max", kernel=2, stride=2, return_indices=True)
    torch.testing.assert_close((values, indices), functional.max_pool2d(x, 2, return_indices=True), rtol=0, atol=0)
    assert torch.equal(nnpool.max_unpool(values, indices, x.shape), functional.max_unpool2d(values, indices, 2))


def test_out_and_mask_may_be_tensors():
    x = torch.arange(24.0).reshape(2, 3, 4)
    out = torch.empty(2, 1, 4)
    mask = torch.tensor([[1, 1, 0], [1, 0, 0]])
    assert nnpool.pool(x, "average", layout="channels_last", mode="global", mask=mask, out=out) is out
    assert out.flatten().tolist() == [2, 3, 4, 5, 12, 13, 14, 15]
