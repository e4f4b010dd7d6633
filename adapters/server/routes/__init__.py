"""Every module here adds routes to the HTTP server, by defining this:

    @asynccontextmanager
    async def routes(site: Site) -> AsyncIterator[Sequence[BaseRoute]]:
        yield [Route("/example", endpoint)]

It is entered before the first request and left after the last. A feature that is off, or whose extra is not
installed, yields no routes. Nothing is checked on a route's behalf: it does that itself, as with `bearer_secret`.
"""
