package io.firn.spring;

import io.firn.Firn;
import io.firn.Status;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Health is up while ids can be issued. Boot 4 moved its classes, so each version has a bean. */
final class Health {
  private static final String NAME = "firnHealthIndicator";
  private static final String ENABLED = "management.health.firn.enabled";

  private Health() {}

  private static String code(Status status) {
    return status.ready() ? "UP" : "DOWN";
  }

  private static Map<String, Object> details(Status status) {
    Map<String, Object> details = new LinkedHashMap<>();
    status.problem().ifPresent(why -> details.put("problem", why.code() + ": " + why.getMessage()));
    details.put("workers", status.workers());
    details.put("windowLeftMs", status.windowLeft().toMillis());
    details.put("alarms", status.alarms());
    return details;
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.health.HealthIndicator")
  @ConditionalOnProperty(name = ENABLED, matchIfMissing = true)
  static class ForBoot3 {
    @Bean(NAME)
    @ConditionalOnMissingBean(name = NAME)
    org.springframework.boot.actuate.health.HealthIndicator indicator(Firn firn) {
      return () -> {
        Status status = firn.status();
        return org.springframework.boot.actuate.health.Health.status(code(status))
            .withDetails(details(status))
            .build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @ConditionalOnProperty(name = ENABLED, matchIfMissing = true)
  static class ForBoot4 {
    @Bean(NAME)
    @ConditionalOnMissingBean(name = NAME)
    org.springframework.boot.health.contributor.HealthIndicator indicator(Firn firn) {
      return () -> {
        Status status = firn.status();
        return org.springframework.boot.health.contributor.Health.status(code(status))
            .withDetails(details(status))
            .build();
      };
    }
  }
}
