# From the top of the checkout: docker build -f docker/Dockerfile -t lakegate .

FROM maven:3.9-eclipse-temurin-25 AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 \
    bin/lakegate version \
    && mkdir -p /opt/lakegate/bin \
    && cp bin/lakegate bin/toolchain.sh docker/healthcheck /opt/lakegate/bin/ \
    && cp LICENSE /opt/lakegate/ \
    && mv target/builds/* /opt/lakegate/lib

FROM eclipse-temurin:25-jre
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/lakegate lakegate \
    && install -d -o lakegate -g lakegate /var/lib/lakegate /var/cache/lakegate
COPY --from=build /opt/lakegate /opt/lakegate
# Root owns the jars, so root writes Java's ahead-of-time caches beside them. What it downloads for that is not kept.
RUN XDG_CACHE_HOME=/tmp/warm-up /opt/lakegate/bin/lakegate warm-up --no-extensions && rm -r /tmp/warm-up
COPY docker/lakegate.yaml /etc/lakegate/lakegate.yaml
# The cache is outside the volume, so that the extensions are always those of this image.
ENV PATH=/opt/lakegate/bin:$PATH \
    XDG_CACHE_HOME=/var/cache
USER 10001:10001
WORKDIR /var/lib/lakegate
RUN lakegate extensions

VOLUME /var/lib/lakegate
EXPOSE 5432 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["healthcheck"]
ENTRYPOINT ["lakegate"]
CMD ["serve", "--config", "/etc/lakegate/lakegate.yaml"]
