from tests.memory.conftest import small

__all__ = ["small"]
