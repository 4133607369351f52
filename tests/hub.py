"""Pretrained models that a mirror of the hub may lack. Only DistilGPT2 is needed to pass."""

from http import HTTPStatus

import pytest
from huggingface_hub.errors import HfHubHTTPError

from arithlens.cli import pinned
from arithlens.errors import InputError
from arithlens.models.subject import load_subject

DISTILGPT2 = "distilbert/distilgpt2"
NOT_SERVED = (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


def load_or_skip(model, **options):
    """Skips only on the hub's refusal. A model that arrives and fails its checks is a failure."""
    try:
        return load_subject(model, revision=pinned(model), device="cpu", **options)
    except InputError as error:
        cause = error.__context__
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in NOT_SERVED:
            pytest.skip(f"The hub does not serve {model} ({cause.response.status_code}).")
        raise
