# From the project's root:
#   docker build -f deploy/Dockerfile -t crash-triage .
#   docker build -f deploy/Dockerfile -t crash-triage:compilers --target compilers --build-arg RELEASES=llvm@21..23 .

FROM python:3.13-slim-bookworm AS base

FROM base AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/crash-triage && /opt/crash-triage/bin/pip install --no-cache-dir --requirement requirements.txt

FROM base AS system
RUN useradd --uid 10001 --home-dir /data --shell /usr/sbin/nologin triage \
    && install --directory --owner triage --group triage --mode 700 /data
ENV PATH=/opt/crash-triage/bin:$PATH DATA_DIR=/data HOST=0.0.0.0 PORT=8080
WORKDIR /data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["crash-triage"]

# Runs reproducers. The sandbox needs the three security options that compose.yml gives its verifier.
FROM system AS compilers
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap cvise libseccomp2 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/crash-triage /opt/crash-triage
# Root owns them, so that no run can change a compiler. Separate several with spaces.
ARG RELEASES=llvm@17..23
ENV TOOLCHAINS_DIR=/usr/local/share/crash-triage/toolchains
RUN crash-triage toolchains add $RELEASES
USER 10001
CMD ["worker", "--verify-only"]

# Last, so that it is the default.
FROM system AS bot
ENV VERIFY=false
COPY --from=build /opt/crash-triage /opt/crash-triage
USER 10001
CMD ["serve"]
