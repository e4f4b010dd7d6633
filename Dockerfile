FROM python:3.12-slim-bookworm AS build
# Others are `matrix` and `embeddings`.
ARG EXTRAS=postgres,e2e,documents
RUN python -m venv /opt/minutebook
# The list covers every extra. The install takes what it needs from these checked files, and from nowhere else.
COPY requirements.txt /source/
RUN /opt/minutebook/bin/pip download --no-cache-dir --require-hashes -r /source/requirements.txt --dest /pinned
COPY . /source
RUN /opt/minutebook/bin/pip install --no-cache-dir --no-index --find-links /pinned "/source[${EXTRAS}]"

FROM python:3.12-slim-bookworm
# tini reaps what Git and SSH leave behind.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /data --no-create-home minutebook \
    && install --directory --owner minutebook --group minutebook --mode 700 /data
COPY --from=build /opt/minutebook /opt/minutebook
ENV PATH=/opt/minutebook/bin:$PATH \
    MINUTEBOOK_HOME=/data/minutebook \
    MINUTEBOOK_LISTEN=127.0.0.1:8750 \
    MINUTEBOOK_LOG_FORMAT=json
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8750); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "minutebook"]
CMD ["run"]
