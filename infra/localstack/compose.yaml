services:
  localstack:
    # The last Apache-2.0 release. Later images need an account token.
    image: localstack/localstack:4.14.0
    ports:
      - "127.0.0.1:${LOCALSTACK_PORT:-4566}:4566"
    environment:
      DISABLE_EVENTS: "1"
      SKIP_SSL_CERT_DOWNLOAD: "1"
    volumes:
      # LocalStack runs each function in a container of its own.
      - /var/run/docker.sock:/var/run/docker.sock
