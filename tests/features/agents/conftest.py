import pytest

from tests.kit.daemons import Site


@pytest.fixture
async def site(chat):
    async with Site(chat) as site:
        await site.open()
        yield site
