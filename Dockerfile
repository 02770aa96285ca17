# Run `./dev package` first, which makes the archive. docs/reference/install.md has the rest.
FROM debian:bookworm-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home --home-dir /data memoor \
    && chmod 700 /data

ADD dist/memoor-*-linux-*.tar.gz /opt/
RUN ln -s /opt/memoor-*/bin/memoor /usr/local/bin/memoor

USER memoor
ENV HOME=/data MEMOOR_HOME=/data/home MEMOOR_SERVER_HOST=0.0.0.0
VOLUME /data
EXPOSE 8001
ENTRYPOINT ["memoor"]
CMD ["serve"]
