"""The model port, for any server that speaks OpenAI's Chat Completions or its Responses API."""
