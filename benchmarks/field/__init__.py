"""The field's usual workloads and a bullet-hell frame, in Covey, EnTT, pybevy and microecs."""
