# From the checkout's root: docker build -f deploy/Dockerfile -t firn:0.3.0 .
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
COPY . /src
RUN /src/scripts/package --output /out

FROM $BASE
COPY --from=build /out/firn_*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates /tmp/firn_*.deb \
 && rm -rf /tmp/firn_*.deb /var/lib/apt/lists/* /etc/firn/firn.toml \
 && install -d -m 0700 -o 10001 -g 10001 /var/lib/firn
COPY deploy/container-entrypoint /usr/local/bin/

# On this address the server needs a token, or allow_anonymous. Every container's embedded store
# would be worker 0, so it also needs a network store, a fixed worker or single_host.
ENV FIRN_LISTEN=:8080 XDG_STATE_HOME=/var/lib
USER 10001:10001
# No VOLUME: it would give each container a store of its own, which looks like one that is kept.
EXPOSE 8080
ENTRYPOINT ["container-entrypoint"]
CMD ["serve"]
