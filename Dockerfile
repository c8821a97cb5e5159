FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /out/muster ./cmd/muster

# Alpine brings CA certificates, and wget for health checks.
FROM alpine:3.22
RUN addgroup -S -g 10001 muster \
 && adduser -S -H -u 10001 -G muster muster \
 && mkdir -m 700 /data \
 && chown muster:muster /data
COPY --from=build /out/muster /usr/local/bin/muster
USER 10001:10001
WORKDIR /data
EXPOSE 4222 8420
ENTRYPOINT ["muster"]
# These addresses are beyond loopback, so a token is needed, such as MUSTER_GAME_TOKEN.
CMD ["serve", "--listen", "0.0.0.0:4222", "--http", "0.0.0.0:8420", "--data", "/data"]
