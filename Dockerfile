FROM golang:1.26-alpine AS files
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN sh deploy/image/files.sh /out "$VERSION"

FROM scratch
COPY --from=files /out/etc /etc
COPY --from=files /out/usr /usr
COPY --from=files --chown=10001:10001 /out/data /data
USER 10001:10001
WORKDIR /data
# These addresses are beyond loopback, so a token is needed, such as MUSTER_GAME_TOKEN.
# With MUSTER_NATS the image runs a worker, which ignores MUSTER_LISTEN and MUSTER_DATA.
ENV PATH=/usr/local/bin MUSTER_LISTEN=0.0.0.0:4222 MUSTER_HTTP=0.0.0.0:8420 MUSTER_DATA=/data
EXPOSE 4222 8420
HEALTHCHECK --interval=5s --timeout=5s --retries=6 --start-period=60s CMD ["muster", "health"]
ENTRYPOINT ["muster"]
CMD ["serve"]
