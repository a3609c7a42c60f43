package com.example.slice;

import static org.assertj.core.api.Assertions.assertThat;

import io.firn.hibernate.FirnId;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.transaction.annotation.Transactional;

/** A test with only the JPA part of an application. Its annotations differ in Boot 3 and 4. */
abstract class Slice {
  @SpringBootApplication
  static class Application {}

  @Entity(name = "sled")
  static class Sled {
    @Id @FirnId Long id;
  }

  @Autowired EntityManager entities;

  @Test
  @Transactional
  void entitiesGetIds() {
    Sled sled = new Sled();
    entities.persist(sled);
    entities.flush();
    assertThat(sled.id).isGreaterThan(1L << 53);
  }
}
