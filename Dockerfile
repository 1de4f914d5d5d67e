FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path crates/sungari --root /built

# Node.js is for the project's own commands.
FROM node:22-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation tini \
  && rm -rf /var/lib/apt/lists/* \
  && install --directory --owner 1000 --group 1000 /project
COPY --from=build /built/bin/sungari /usr/local/bin/
COPY deploy/unsandboxed-headless-shell /usr/local/bin/
# The home folder holds caches, and must be writable for whichever user the container is given.
ENV SUNGARI_BROWSER=unsandboxed-headless-shell HOME=/tmp
USER 1000:1000
WORKDIR /project
# Something has to reap the processes that a browser leaves behind.
ENTRYPOINT ["tini", "--", "sungari"]
CMD ["run"]
