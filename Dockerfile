# Sayso's MCP server, with no sound or screen. docs/mcp.md shows how to run it.
FROM python:3.12-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg git tini \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir /source && rm -rf /source

# Open to all, so that `--user` can name whoever owns the mounted files. Sayso makes its own folder private.
RUN useradd --uid 1000 --home-dir /data --no-create-home sayso && install -d -m 1777 /data /files
ENV HOME=/data SAYSO_HOME=/data/sayso SAYSO_GUARD__WRITABLE_ROOTS='["/files"]'
USER sayso
WORKDIR /files
VOLUME /data
EXPOSE 8765

# tini passes signals on, and reaps what tools leave behind.
ENTRYPOINT ["tini", "--", "sayso"]
CMD ["mcp"]
