# From the checkout's root: docker build -f docker/Dockerfile -t crosstalk .
# It uses nothing that only BuildKit has, so that any docker-compose can build it.
ARG BASE=debian:13-slim

FROM ${BASE} AS build
ARG DEBIAN_FRONTEND=noninteractive
WORKDIR /src

# The list's first paragraph is what the build needs.
COPY tools/dependencies/debian.txt tools/dependencies/requirements.txt tools/dependencies/
RUN apt-get update && sed '/^$/q' tools/dependencies/debian.txt | grep -v '^#' |\
    xargs apt-get install --yes --no-install-recommends ca-certificates npm python3-pip
RUN pip install --no-cache-dir --no-deps --target /opt \
    "$(grep ^pyarrow== tools/dependencies/requirements.txt)"
COPY console/package.json console/package-lock.json console/
RUN npm ci --prefix console --ignore-scripts --no-audit --no-fund

COPY CMakeLists.txt CMakePresets.json LICENSE ./
COPY cmake cmake
COPY config config
COPY console console
COPY libs libs
COPY packaging packaging
COPY queries queries
COPY services services
COPY tools/crosstalkctl tools/crosstalkctl
COPY tools/parquet-reader tools/parquet-reader

# By default a job for each core, as far as there is a gigabyte for it.
ARG JOBS
RUN cmake --preset release -DBUILD_TESTING=OFF -DCROSSTALK_ARROW=/opt/pyarrow &&\
    cmake --build build --target programs --parallel "${JOBS:-$(awk -v cores="$(nproc)" \
        '/MemAvailable/ { n = int($2 / 2^20); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo)}" &&\
    cmake --install build --prefix /out --strip --component runtime

# The Debian packages of the libraries that the programs link.
RUN ldd /out/bin/* | awk '$3 ~ "^/(usr/)?lib" { print $3 }' | sort -u | xargs realpath |\
    xargs dpkg --search | cut -d: -f1 | sort -u >/packages


FROM ${BASE}
ARG DEBIAN_FRONTEND=noninteractive
COPY --from=build /packages /usr/local/share/crosstalk/packages
RUN apt-get update && xargs --arg-file /usr/local/share/crosstalk/packages \
    apt-get install --yes --no-install-recommends ca-certificates curl tzdata &&\
    apt-get clean && rm -rf /var/lib/apt/lists/* /var/cache/debconf/*-old /var/lib/dpkg/*-old &&\
    groupadd --gid 10001 crosstalk &&\
    useradd --uid 10001 --gid 10001 --no-log-init --home-dir /var/lib/crosstalk crosstalk &&\
    install --directory --owner crosstalk --group crosstalk /var/lib/crosstalk
COPY --from=build /out /usr/local
COPY --from=build /out/share/crosstalk/config.json /config.json
COPY docker/bin /usr/local/bin

# Daemons refuse these addresses without a password. STORE_LISTEN's ports cannot have one, so
# they stay closed until a deployment opens them.
ENV CROSSTALK_CONFIG=/config.json LISTEN=0.0.0.0
USER 10001:10001
WORKDIR /var/lib/crosstalk
EXPOSE 8100 10800
HEALTHCHECK --interval=10s --timeout=10s --retries=6 \
    CMD crosstalkctl health "$(basename "$(readlink /proc/1/exe)")"
ENTRYPOINT ["crosstalk-entrypoint"]
CMD ["crosstalk-manager"]
