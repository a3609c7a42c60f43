CREATE TABLE crate (id bigint PRIMARY KEY);
